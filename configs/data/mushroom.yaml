name: mushroom
about: Mushroom, 2 arms
kind: known
id: 24
shape: [8124, 22]
