"""What a text supports: values, their roles and a verdict. No model, no labels, no I/O."""
