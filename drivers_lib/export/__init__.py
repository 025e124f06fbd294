"""An executed notebook's records become HTML, PDF, Excel, PowerPoint and Word."""
