# A walkthrough on Lending Club loans and the Adult census extract.
notebook: learn_woe
lending_club: ../data/lending_club.csv.gz
adult: ../data/adult.csv.gz
