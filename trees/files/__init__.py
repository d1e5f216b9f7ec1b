"""Readers of users' data: tables, series, and folders of graphs."""
