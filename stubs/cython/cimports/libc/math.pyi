from math import exp as exp
from math import log1p as log1p
