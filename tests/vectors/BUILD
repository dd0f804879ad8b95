filegroup(
    name = "vectors",
    testonly = True,
    srcs = glob(["*"]),
    visibility = ["//tests/support:__pkg__"],
)
