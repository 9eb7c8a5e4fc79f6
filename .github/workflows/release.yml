# Publishes the image of the version in gate/version.py, and then tags a commit whose action.yml names that image.
# The repository variable IMAGE names the image, as REGISTRY/OWNER/ragate, in the registry that GitHub's token opens.
name: Release
on: workflow_dispatch
permissions: {}
concurrency: release
jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # pushes the tags, and creates the release
      packages: write # pushes the image
    env:
      IMAGE: ${{ vars.IMAGE }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
      - name: Build
        run: |
          docker build --tag "${IMAGE:?set the repository variable IMAGE}" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - name: Check that the version is new, and that the keyless judge needs no network
        id: version
        run: |
          python=(docker run --rm --network none --entrypoint python "$IMAGE" -I -c)
          "${python[@]}" 'from gate.judges.keyless.entailment import fetch_default_models as fetch; fetch()'
          tag="v$("${python[@]}" 'from gate.version import VERSION; print(VERSION)')"
          if git show-ref --quiet "refs/tags/$tag"; then
            echo "::error::$tag is released already; raise VERSION in gate/version.py."
            exit 1
          fi
          echo "tag=$tag" >>"$GITHUB_OUTPUT"
      - name: Publish the image, and check that a runner can pull it
        env:
          TAG: ${{ steps.version.outputs.tag }}
          TOKEN: ${{ github.token }}
        run: |
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker tag "$IMAGE" "$IMAGE:$TAG"
          docker push "$IMAGE:$TAG"
          docker logout "${IMAGE%%/*}"
          if ! docker pull "$IMAGE:$TAG"; then
            echo "::error::Runners pull without logging in. Make the package public in its settings, and run this again."
            exit 1
          fi
      - name: Tag and release
        env:
          TAG: ${{ steps.version.outputs.tag }}
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          .github/release.sh "$TAG" "$(docker inspect --format '{{index .RepoDigests 0}}' "$IMAGE:$TAG")"
          gh release create "$TAG" --verify-tag --generate-notes
