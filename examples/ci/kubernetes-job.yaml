# Explores on eight pods. It needs an image with a JDK, reweave on the PATH and the built project in /app, and
# a ReadWriteMany claim named reweave-reports. Each run writes to a folder named after its Job:
#
#   job=$(kubectl create -f kubernetes-job.yaml -o jsonpath='{.metadata.name}')
#   kubectl wait --for=condition=complete --timeout=30m "job/$job"
#   reweave merge /reports/"$job"/*/report.json     # wherever the claim is mounted
apiVersion: batch/v1
kind: Job
metadata:
  generateName: reweave-
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  activeDeadlineSeconds: 1800
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: explore
          image: acme/bank-tests
          workingDir: /app
          env:
            # The same as `completions`.
            - name: SHARDS
              value: "8"
            - name: JOB
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['job-name']
          command: [sh, -c]
          # Indexes count from 0, and shards from 1. A pod that has written its report has done its job, whatever
          # that says: if it failed, Kubernetes would run it again or stop the others.
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              reports="/reports/$JOB/$shard"
              mkdir -p "$reports"
              reweave test --time 60 --jobs 2 --shard "$shard/$SHARDS" \
                --output-dir "$reports" --json "$reports/report.json" \
                -cp 'target/test-classes:target/classes:target/dependency/*' com.acme.BankTest
              test -s "$reports/report.json"
          # reweave sees the node's cores, and not this limit, hence --jobs.
          resources:
            limits:
              cpu: "2"
              memory: 2Gi
          volumeMounts:
            - name: reports
              mountPath: /reports
      volumes:
        - name: reports
          persistentVolumeClaim:
            claimName: reweave-reports
