"""Games, Shapley regression and local explanations."""
