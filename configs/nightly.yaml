# A night on a Ray cluster, or on one large machine.
#
#     ray job submit --working-dir configs -- tensorhunt run nightly.yaml
name: nightly
seed: 0 # change it from night to night, or the same graphs come first
budget:
  time: 8h # or cases: 100000; with both, whichever ends first
workers: auto # one for each free CPU

# Those that show more new bugs get more time. Leave the list out to take all that are installed.
compilers:
  - onnxruntime
  - inductor
  - {name: tvm, options: {pipeline: zero}} # "zero" fuses operators, "none" does not
  - xla
  # Another release, or your own build, runs in its own interpreter:
  # - {name: onnxruntime, label: ort-old, python: /envs/ort-1.20/bin/python}

generators: {dense: 3, motifs: 3, mutation: 2, nnsmith: 1, torch: 54, sweep: 27, jax: 81} # shares of time
# corpus: models # a folder of your own ONNX models, for `mutation` to start from
graph:
  nodes: [3, 12]
  # dtypes: [float32, uint8]
  # exclude_ops: [Tan]
rewrite: {enabled: true} # also run equivalent variants of the cases
oracle: {strict: false} # true also pins NaN propagation and signed wraparound
reduce:
  share: 0.5 # of workers' time, at most
  time: 5m # for one bug

tracking:
  # On a cluster, name a server; the default is SQLite on the machine that runs the driver.
  # Ray keeps this file, so an address with a password goes into the head's MLFLOW_TRACKING_URI.
  # uri: http://mlflow.example:5000
  experiment: tensorhunt

fail_on_new: false # true exits 1 on a bug that the store did not have, and 2 if it cannot tell
