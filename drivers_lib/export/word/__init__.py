"""Word documents, with real headings, tables, captions, charts and formulas."""
