"""`anthill lab`: quizzes over models, layouts and seeds, each beside a control with no board."""
