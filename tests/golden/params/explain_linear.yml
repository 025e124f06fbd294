notebook: explain
data: ../../../data/call_centre.csv
target: overall
predictors: [Q12, Q13, region]
weight: weight
missing_codes: [99]
model: linear
id_column: id
rows: [47, 203]
