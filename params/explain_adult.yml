# No rows are chosen, so the report explains made-up profiles.
notebook: explain
title: How a boosted model predicts who earns over $50,000
data: ../data/adult.csv.gz
target: income
target_category: ">50K"
predictors:
  [age, workclass, education, marital_status, occupation, capital_gain, capital_loss, hours_per_week]
missing_codes: ["?"]
labels:
  income: Income
  age: Age
  workclass: Type of employer
  education: Education
  marital_status: Marital status
  occupation: Occupation
  capital_gain: Capital gain
  capital_loss: Capital loss
  hours_per_week: Hours per week
note: >-
  The data are Barry Becker and Ronny Kohavi's extract of the 1994 US census, from the UCI Machine
  Learning Repository (CC BY 4.0). Race, sex and origin are left out.
