"""Prompt templates, and turning one into a model call's prompt."""
