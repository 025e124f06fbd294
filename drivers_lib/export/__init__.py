"""An executed notebook's records become HTML, PDF, Excel and PowerPoint."""
