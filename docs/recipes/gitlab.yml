copyfrom:
  image: python:3.13
  variables:
    GIT_DEPTH: 0  # the history tells which names were renamed
  cache:
    key: copyfrom
    paths: [.copyfrom_cache]
    when: always
  script:
    - pip install -e . pytest  # and whatever else your docs and examples need
    - >-
      pip install
      git+https://example.org/sphinx-copyfrom.git@cb77aa94bb135d24128d2569572f911dbbe2aeb6
    - >-
      copyfrom check --cache-dir .copyfrom_cache
      --format gitlab=quality.json --format junit=junit.xml
  artifacts:
    when: always
    reports:
      codequality: quality.json
      junit: junit.xml
