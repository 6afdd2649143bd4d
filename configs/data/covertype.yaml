name: covertype
about: Covertype, 7 arms
kind: known
id: 1596
shape: [581012, 54]
