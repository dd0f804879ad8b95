cc_binary(
    name = "cost",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    malloc = "//bazel:jemalloc",  # The echo server has the same allocator as the real one.
    deps = [
        "//cli:parser",
        "//cli/bench:peers",
        "//core/base:stage_timer",
        "//core/base:status",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//proto:kem",
        "//server/batching:batcher",
        "@system//:absl",
        "@system//:grpc",
    ],
)
