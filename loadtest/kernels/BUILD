package(default_visibility = [
    "//cli/bench:__subpackages__",
    "//loadtest:__subpackages__",
])

cc_library(
    name = "timing",
    srcs = ["timing.cc"],
    hdrs = ["timing.h"],
    deps = [
        "//core/base:stage_timer",
        "@system//:absl",
    ],
)

cc_library(
    name = "peers",
    srcs = ["peers.cc"],
    hdrs = ["peers.h"],
    linkopts = ["-ldl"],
    deps = [
        "//core/base:random",
        "//core/base:status",
        "//core/schemes:registry",
        "//core/schemes:scheme",
        "//core/schemes/x25519",
        "@system//:absl",
        "@system//:sodium",
    ],
)

cc_library(
    name = "measure",
    srcs = [
        "measure.cc",
        "report.cc",
    ],
    hdrs = [
        "measure.h",
        "report.h",
    ],
    deps = [
        ":peers",
        ":timing",
        "//core/base:status",
        "//core/envelopes",
        "//core/schemes:registry",
        "//core/schemes:scheme",
        "//core/simd:isa",
        "@system//:absl",
    ],
)

# `pqbatch bench` alone, which builds without the server.
cc_binary(
    name = "pqbatch_bench",
    srcs = ["main.cc"],
    malloc = "//bazel:jemalloc",
    deps = [
        "//cli:parser",
        "//cli/bench",
    ],
)

cc_binary(
    name = "multiplication_bench",
    srcs = ["multiplication_bench.cc"],
    deps = [
        "//core/base:random",
        "//core/base:stage_timer",
        "//core/math/gf2x",
        "//core/math/qcmdpc",
        "//core/simd:isa",
        "@system//:absl",
    ],
)

cc_binary(
    name = "qcbits_trials",
    srcs = ["qcbits_trials.cc"],
    deps = [
        "//core/base:hash",
        "//core/math/gf2x",
        "//core/math/qcmdpc",
        "//core/schemes/qcmdpc:kem",
        "//core/simd:isa",
        "@system//:absl",
    ],
)
