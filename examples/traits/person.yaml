# A synthetic missing person. The rates and the populations are invented for this example.
traits:
  sex:
    value: F
    error: 0.02
    population: {F: 1, M: 1}
  age:
    range: [34, 46]
    error: 0.05
    population: {uniform: [0, 80]}
  born:
    date: 1976-05-31
    cuts: [-30, 30, 180]
    solved: [4, 60, 20, 6]
    population: {uniform: [1960-01-01, 1999-12-31]}
  pigmentation:
    value: {hair: black, eye: brown}
    error:
      hair:
        black: {black: 0.9, brown: 0.09, blond: 0.01}
        brown: {black: 0.08, brown: 0.85, blond: 0.07}
        blond: {black: 0.01, brown: 0.14, blond: 0.85}
      eye: 0.02
    population: synthetic-population.tsv
    pseudocount: 0.5
