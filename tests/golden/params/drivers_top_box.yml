notebook: key_drivers
data: ../../../data/call_centre.csv
target: overall
predictors: [Q12, Q13, Q18a, Q20, region]
top_box: 8
missing_codes: [99]
filter: {Q22: {max: 20}}
bootstrap: 100
