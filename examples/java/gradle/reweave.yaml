# Each test's budget. These tests are small, and fail within a few schedules if they fail at all.
schedules: 200
