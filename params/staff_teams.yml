# Simulated by data/simulate_staff.py: each team against the whole company. Legal is too small.
notebook: key_drivers
title: Staff survey (simulated data)
data: ../data/staff.csv
target: recommend
predictors: [manager, growth, workload, pay, tools, voice]
for_each: team
benchmark: true
derive:
  manager: {mean: ["manager_*"]}
  growth: {mean: ["growth_*"]}
labels:
  recommend: How likely are you to recommend us as a place to work?
  team: Team
  manager: Support from my manager
  growth: Room to grow
  workload: My workload is manageable
  pay: I am paid fairly
  tools: I have the tools I need
  voice: My opinion counts
