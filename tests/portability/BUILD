package(default_testonly = True)

cc_test(
    name = "portability_test",
    size = "medium",
    srcs = ["portability_test.cc"],
    linkopts = ["-pthread"],
    deps = [
        "//core/envelopes:message",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//tests/support:require",
        "@system//:gtest_main",
    ],
)
