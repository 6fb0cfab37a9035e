"""What an audit can state, as typed records. They hold names and figures, and no wording."""
