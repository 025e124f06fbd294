# A real survey of 250 mobile phone customers (Tenenhaus et al., 2005); see data/README.md.
notebook: key_drivers
title: What drives satisfaction with a mobile phone provider
data: ../data/mobi.csv
target: CUSA1
predictors: ["CUEX*", "IMAG*", "PERQ*", "PERV*"]
labels:
  CUSA1: Overall satisfaction
  CUEX1: Expected quality
  CUEX2: Expected fit to own needs
  CUEX3: Expected reliability
  IMAG1: Can be trusted
  IMAG2: Stable and established
  IMAG3: Contributes to society
  IMAG4: Cares about customers
  IMAG5: Innovative
  PERQ1: Overall quality
  PERQ2: Network quality
  PERQ3: Customer service and advice
  PERQ4: Quality of the services used
  PERQ5: Range of services
  PERQ6: Reliable and accurate services
  PERQ7: Clear information
  PERV1: Price, given the quality
  PERV2: Quality, given the price
