# A walkthrough on the simulated call centre survey.
notebook: learn_shapley_values
data: ../data/call_centre.csv
