# Every turn of trains.feature. Each task's test prints TAP, and each task ends its green only after the task before it has.
part
case $LOOP_TASK:$LOOP_PHASE in
*:red)
	name=tests/$LOOP_TASK.sh
	echo "echo 1..1; test -f $LOOP_TASK || { echo 'not ok - $name'; exit 1; }; echo 'ok - $name'" >"$name"
	;;
2:green) await landing ;;
[3-6]:green)
	eventually grep -q " $((LOOP_TASK - 1))  *green" "$SCRATCH/log"
	sleep 0.1
	;;
*:fix) rm -f clash ;;
esac
