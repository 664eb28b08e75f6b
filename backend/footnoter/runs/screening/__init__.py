"""Puts questions and answers through the operator's filter."""
