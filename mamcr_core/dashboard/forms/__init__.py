"""The Data page's controls, and the draft that they edit."""
