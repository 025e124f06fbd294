notebook: key_drivers
data: ../../../data/brands.csv
target: overall_a
predictors: [price_a, service_a, age]
stack: {Acme: _a, Bolt: _b, Crest: _c}
missing_codes: [99]
missing: listwise
bootstrap: 100
