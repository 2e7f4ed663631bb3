"""`mmposemask fit`: from labelled frames to a tested model, stage by stage."""
