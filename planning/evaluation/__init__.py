"""Measures the decisions on labelled cases, through the code that live turns use."""
