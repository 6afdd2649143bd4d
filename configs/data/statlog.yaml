name: statlog
about: Statlog (Shuttle), 7 arms; shipped
kind: known
id: 40685
shape: [58000, 9]
