"""The instructor's side: from the files handed in to the marks that go back."""
