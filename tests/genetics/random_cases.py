"""Seeded random pedigrees, markers and genotypes, small enough for the brute-force twin."""

import numpy as np

from forensic_cli.genetics.markers import Marker
from forensic_cli.genetics.model import MarkerModel
from forensic_cli.genetics.pedigree import Person, Sex, checked_pedigree
from forensic_cli.genetics.profiles import Profiles

LADDERS = [["8", "9", "9.3", "11", "10.3"], ["10", "12", "13", "14", "17"], list("ACGTD")]


def random_pedigree(random, sexes):
    """Any earlier man and woman may be a person's parents, so loops are common."""
    people = {}
    for name, sex in sexes.items():
        men, women = ([n for n in people if sexes[n] == s] for s in (Sex.MALE, Sex.FEMALE))
        alike = [n for n in people if sexes[n] == sex]
        if alike and random.random() < 0.1:
            twin = random.choice(alike)
            people[name] = people[twin] = people[twin]._replace(twin=people[twin].twin or twin)
        elif men and women and random.random() < 0.8:
            people[name] = Person(random.choice(men), random.choice(women), sex)
        else:
            people[name] = Person(sex=sex)
    return checked_pedigree("random", people)


def random_sexes(random, count):
    sexes = [Sex.MALE, Sex.FEMALE, *random.choices([Sex.MALE, Sex.FEMALE], k=count - 2)]
    return {f"p{index}": sex for index, sex in enumerate(sexes)}


def random_marker(random, name, states, position=None):
    settings = {
        "mutation": random.choice(["none", "equal", "proportional", "stepwise", "stepwise"])
    }
    optional = {
        "rate": 0.02,
        "rate_male": 0.05,
        "range": 0.4,
        "rate2": 0.003,
        "theta": 0.1,
        "dropout": 0.2,
        "silent": 0.07,
        "min_freq": 0.2,
    }
    settings |= {key: value for key, value in optional.items() if random.random() < 0.35}
    count = random.randint(2, states) - ("silent" in settings and states > 2)
    alleles = random.choice(LADDERS)[: max(count, 2)]
    weights = [random.random() + 0.1 for _ in alleles]
    table = {allele: weight / sum(weights) for allele, weight in zip(alleles, weights, strict=True)}
    return Marker(name, table, MarkerModel().updated(settings), position)


def random_call(random, alleles, haploid):
    """Calls favour the first alleles, so that relatives often fit and some alleles go unseen."""
    first, second = sorted(random.choices(alleles, [4**-i for i in range(len(alleles))], k=2))
    return random.choices([(first, first if haploid else second), (first, None), ()], [7, 1, 1])[0]


def as_profiles(calls, markers):
    """`calls[person]` lists a call for each marker."""
    alleles = sorted({a for row in calls.values() for call in row for a in call if a})
    index = {allele: number for number, allele in enumerate(alleles)} | {None: -1}
    genotypes = [
        [[index[a] for a in call or (None, None)] for call in row] for row in calls.values()
    ]
    return Profiles(list(calls), [marker.name for marker in markers], alleles, np.array(genotypes))
