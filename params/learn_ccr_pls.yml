notebook: learn_ccr_pls
cars: ../data/cars.csv
