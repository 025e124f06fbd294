# Simulated by data/simulate_loans.py: three years of loans, tested on the latest. Current is good.
notebook: scorecard
title: A scorecard for personal loans (simulated data)
data: ../data/loans.csv.gz
target: status
target_category: [Charged Off, Late (31-120 days)]
indeterminate: [Late (16-30 days)]
predictors: [amount, purpose, income, time_in_job, home, card_use, inquiries]
date: issued
benchmark_score: bureau_score
protected: [sex]
labels:
  amount: Amount
  purpose: Purpose
  income: Income
  time_in_job: Time in job
  home: Home
  card_use: Card limit used (%)
  inquiries: Credit inquiries
  bureau_score: Bureau score
  sex: Sex
