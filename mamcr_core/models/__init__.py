"""One model class a file, behind one small interface."""
