"""The target group index of a dataset's customers or audiences."""
