"""Other tools' label formats. Each reader restates its files as a COCO dataset."""
