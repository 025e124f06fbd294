notebook: ccr_vs_pls
title: Fat in meat, from near-infrared spectra
data: ../data/meats.csv.gz
target: fat
predictors: ["x_*"]
labels: {fat: fat content (%)}
preprocess: [snv, {derivative: 2, window: 11}]
wavelengths: [850, 1050]
max_components: 20
rounds: 2
note: >-
  The spectra were recorded on a Tecator Infratec Food and Feed Analyzer, in 100 channels from 850
  to 1050 nm, and Tecator placed them in the public domain. As published, 22 of the 215 rows repeat
  another row, mostly far apart in the file, so all the held-out scores are slightly optimistic.
