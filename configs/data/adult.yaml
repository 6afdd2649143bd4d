name: adult
about: Adult, 2 arms
kind: known
id: 1590
shape: [48842, 14]
