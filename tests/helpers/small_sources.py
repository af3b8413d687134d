"""Small models in the forms that several readers take."""

import numpy as np

import structured_rl as srl

P = np.array([[[0.5, 0.5, 0], [0, 0.1, 0.9]], [[1, 0, 0], [0.25, 0.25, 0.5]], [[0, 1, 0], [0.2, 0, 0.8]]])
R = np.array([[0.1, 0.2], [0, 1], [0.5, 0.75]])

THIRDS = """mdp
module m
  s : [0..2] init 0;
  [go] s=0 -> 1/3 : (s'=0) + 1/3 : (s'=1) + 1/3 : (s'=2);
  [go] s=0 -> (s'=1);
  []   s>0 -> (s'=0);
endmodule
rewards "r" s=1 : 1/4; [go] true : 0.1; endrewards
"""
THIRDS_MODEL = srl.MDP([[["1/3"] * 3, [0, 1, 0]], [[1, 0, 0]], [[1, 0, 0]]], [[0.1, 0.1], [0.25], [0]])
