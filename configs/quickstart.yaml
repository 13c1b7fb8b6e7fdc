# Five minutes on every compiler that is installed, with all free cores.
#
#     tensorhunt run quickstart.yaml
#
# Override any key on the command line: seed=1 budget.time=20m compilers=[tvm]
name: quickstart
seed: 0
budget:
  time: 5m # covers hunting and reducing; start-up comes on top
workers: auto

reduce:
  time: 40s # for one bug; a short campaign should not wait long for any
