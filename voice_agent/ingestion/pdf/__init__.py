"""A PDF holds letters and their places. These modules find its lines, columns, tables and paragraphs again."""
