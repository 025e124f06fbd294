notebook: scorecard
title: A scorecard for Lending Club loans
data: ../data/lending_club.csv.gz
target: Class
target_category: bad
predictors: ["*"]
exclude: [addr_state]  # where people live can stand for their origin
missing_codes: {emp_length: [emp_unk]}
trend: monotonic
variables:
  sub_grade: {treatment: ordinal}
  emp_length:
    order: [emp_lt_1, emp_1, emp_2, emp_3, emp_4, emp_5, emp_6, emp_7, emp_8, emp_9, emp_ge_10]
labels:
  Class: Loan status
  funded_amnt: Amount funded
  term: {label: Term, term_36: 36 months, term_60: 60 months}
  int_rate: Interest rate
  sub_grade: Lender's sub-grade
  addr_state: State
  verification_status:
    {label: Income verification, Not_Verified: Not verified, Source_Verified: Source verified}
  annual_inc: Annual income
  emp_length:
    {label: Years in job, emp_lt_1: under 1, emp_1: 1, emp_2: 2, emp_3: 3, emp_4: 4, emp_5: 5,
     emp_6: 6, emp_7: 7, emp_8: 8, emp_9: 9, emp_ge_10: 10 or more}
  delinq_2yrs: Delinquencies in 2 years
  inq_last_6mths: Inquiries in 6 months
  revol_util: Revolving credit used
  acc_now_delinq: Accounts now delinquent
  open_il_6m: Active instalment loans
  open_il_12m: Instalment loans opened in 12 months
  open_il_24m: Instalment loans opened in 24 months
  total_bal_il: Instalment balance
  all_util: All credit used
  inq_fi: Personal finance inquiries
  inq_last_12m: Inquiries in 12 months
  delinq_amnt: Amount past due
  num_il_tl: Instalment accounts
  total_il_high_credit_limit: Instalment credit limit
note: >-
  The data are Lending Club's, from the R package modeldata (MIT). The interest rate and the
  sub-grade already reflect the lender's own view of each loan's risk.
