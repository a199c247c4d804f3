version: 1
course_id: qkv
language: en
timezone: UTC
seed: open-course
marking: partial
assignments:
  - id: 01-softmax
  - id: 02-symmetry
  - id: 03-attention
  - id: 04-low-rank
  - id: 05-multi-head
  - id: 06-training
  - id: 07-kv-cache
  - id: 08-real-model
  - id: 09-positions
  - id: 10-run-gpt2
  - id: 11-induction
  - id: 12-long-context
