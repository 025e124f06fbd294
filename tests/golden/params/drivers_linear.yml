notebook: key_drivers
data: ../../../data/call_centre.csv
target: overall
predictors: [Q12, Q13, Q14, "Q18*", Q22]
controls: [Q11]
groups: {Resolution: ["Q18*"]}
weight: weight
missing_codes: [99]
segment: region
labels: {overall: Overall satisfaction, Q13: The agent listened, Q22: Minutes on hold}
bootstrap: 100
