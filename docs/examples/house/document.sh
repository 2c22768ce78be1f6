# Answers /document. An id is safe within JSON as it is; for $LOOP_ARGS, use a program that can quote it.
echo "{\"reply\": \"the docs are due too\", \"sub_task\": \"Document task $LOOP_TASK in the README\"}"
