package(default_testonly = True)

cc_test(
    name = "portability_test",
    size = "medium",
    srcs = ["portability_test.cc"],
    linkopts = ["-pthread"],
    deps = [
        "//core/base:aes_gcm",
        "//core/envelopes",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//tests/support:require",
        "//tests/support:schemes",
        "//tests/support:testing",
        "@system//:gtest_main",
    ],
)
