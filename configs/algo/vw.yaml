name: vw
legend: {title: Vowpal Wabbit, colour: "#AA4499", rank: 37}
online:
  about: Vowpal Wabbit itself, with algo.flags (the vw extra)
  target: bandit_bench.algorithms.vw.VowpalWabbit
  needs: {vowpalwabbit: vw} # a module, and the extra that brings it
  both:
    flags: --squarecb --gamma_scale 100 -q sa --ignore_linear s --adaptive --invariant -l 0.25
    rescale: true
