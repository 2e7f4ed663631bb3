"""The job behind `mmposemask predict`: files in, files out, and resuming."""
