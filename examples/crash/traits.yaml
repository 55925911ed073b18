# The rate and the population are invented for this example.
traits:
  age:
    error: 0.02
    population: {uniform: [0, 80]}
