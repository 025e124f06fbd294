# Simulated by data/simulate_call_centre.py: weights, regions, don't-know answers and wrong signs.
notebook: key_drivers
title: What drives satisfaction with a call centre (simulated data)
data: ../data/call_centre.csv
target: overall
predictors: ["Q*"]
weight: weight
missing_codes: [99]
segment: region
groups:
  Getting through: [Q11, Q12, Q22]
  The agent: [Q13, Q14, Q15, Q16]
  Solving the problem: ["Q18*", Q20]
labels:
  overall: Overall satisfaction
  region: Region
  Q11: The phone menu was easy to use
  Q12: I reached an agent quickly
  Q13: The agent listened to me
  Q14: The agent was polite
  Q15: The agent knew the products
  Q16: The agent explained things clearly
  Q18a: My problem was solved
  Q18b: Promises were kept
  Q18c: One call was enough
  Q20: Number of transfers
  Q22: Minutes on hold
