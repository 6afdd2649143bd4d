name: magic
about: MAGIC Gamma Telescope, 2 arms; shipped
kind: known
id: 1120
shape: [19020, 10]
drop: [ID] # OpenML's row number gives the label away
